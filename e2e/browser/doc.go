// Package browser tests the page of `trouve docs` in headless Chromium.
package browser
