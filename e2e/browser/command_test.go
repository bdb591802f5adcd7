package browser

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
)

func TestTakenPortAndInterrupt(t *testing.T) {
	dir := project(t, chain)
	origin, docs := serveDocs(t, dir)
	address, err := url.Parse(origin)
	if err != nil {
		t.Fatal(err)
	}
	taken := harness.Try(t, harness.Command(t, dir, "trouve", "docs", "--no-browser", "--port", address.Port()))
	if taken.Code != 2 || taken.Stdout != "" || !strings.Contains(taken.Stderr, "choose another --port") {
		t.Errorf("on a port that is taken: %+v", taken)
	}
	if state := docs.Stop(t, os.Interrupt); !state.Success() {
		t.Errorf("Ctrl-C ended it with %v", state)
	}
}
