package sourcemap_test

import (
	"testing"

	"github.com/trouve-sql/trouve/internal/sourcemap"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestLocate(t *testing.T) {
	m := &trouvev1.SourceMap{File: "a/b/c.sql", Ranges: []*trouvev1.LineRange{
		{SqlLine: 2, FileLine: 30, Count: 3},
		{SqlLine: 5, FileLine: 40, Count: 1},
	}}
	for _, test := range []struct {
		message     string
		linesBefore int
		want        int32
	}{
		{message: "SQL compilation error: error line 4 at position 7\ninvalid identifier 'X'", want: 32},
		{message: "syntax error line 5 at position 0 unexpected ')'.", want: 40},
		{message: "error line 4 at position 7", linesBefore: 2, want: 30},
		{message: "error line 1 at position 7"},
		{message: "error line 6 at position 7"},
		{message: "Division by zero"},
		{message: "Failure during expansion of view 'V': error line 2 at position 7"},
	} {
		file, line := sourcemap.Locate(test.message, m, test.linesBefore)
		if file != "a/b/c.sql" || line != test.want {
			t.Errorf("%q is at %s:%d, want line %d", test.message, file, line, test.want)
		}
	}
}
