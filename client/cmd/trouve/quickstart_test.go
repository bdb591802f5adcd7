package main

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestQuickStart runs the page's sh blocks in one shell. Each line of its text
// blocks must be among what they print, but for ids, times and spacing.
func TestQuickStart(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/quickstart.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2]
	}
	if blocks["sh"] == "" || blocks["text"] == "" {
		t.Fatal("the page has no commands, or shows no output")
	}

	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-euc", blocks["sh"])
	shell.WaitDelay = time.Second
	shell.Dir = t.TempDir()
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + shell.Dir, "GORACE=atexit_sleep_ms=0"}
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	printed := steadyLines(string(output))
	for _, line := range steadyLines(blocks["text"]) {
		if !slices.Contains(printed, line) {
			t.Errorf("the page shows %q, but the commands print:\n%s", line, output)
		}
	}
}

var varying = regexp.MustCompile(`\b([0-9a-f]{32}|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|[\d.m]*\dm?s)\b`)

func steadyLines(text string) []string {
	var lines []string
	for line := range strings.Lines(varying.ReplaceAllString(text, "*")) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}
