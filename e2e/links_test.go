package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^```.*?^```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a page without its fenced blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors returns those that GitHub gives the headings of a page.
func anchors(t *testing.T, page string) (found []string) {
	t.Helper()
	for _, heading := range headingLine.FindAllStringSubmatch(prose(t, page), -1) {
		found = append(found, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestManualLinks(t *testing.T) {
	t.Parallel()
	const readme = "../README.md"
	manual, _ := filepath.Glob("../docs/*.md")
	examples, _ := filepath.Glob("../examples/*/README.md")
	if len(manual) == 0 {
		t.Fatal("the manual has no pages")
	}
	for _, page := range manual {
		if !strings.Contains(prose(t, readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range slices.Concat([]string{readme}, manual, examples) {
		for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
			link, err := url.Parse(match[1])
			if err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			if link.IsAbs() {
				continue
			}
			target := page
			if link.Path != "" {
				target = filepath.Join(filepath.Dir(page), link.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if link.Fragment != "" && !slices.Contains(anchors(t, target), link.Fragment) {
				t.Errorf("%s links to %s, which has no such heading", page, link)
			}
		}
	}
}
