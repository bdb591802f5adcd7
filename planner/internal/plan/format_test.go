package plan

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestLowestFormat(t *testing.T) {
	const (
		build   = "statements {kind: STATEMENT_KIND_BUILD} "
		write   = "statements {kind: STATEMENT_KIND_WRITE when: WHEN_INCREMENTAL} "
		stage   = "statements {kind: STATEMENT_KIND_STAGE when: WHEN_INCREMENTAL} "
		appends = "incremental {mode: INCREMENTAL_MODE_APPEND} statements {kind: STATEMENT_KIND_BUILD when: WHEN_REBUILD} "
	)
	for _, tt := range []struct {
		name, step string
		want       int32
	}{
		{name: "only tests", step: "tests {}", want: 1},
		{name: "a rebuild", step: build, want: 1},
		{name: "an append", step: appends + write, want: 1},
		{name: "two writes", step: appends + write + write, want: 2},
		{name: "a staged append", step: appends + stage + write, want: 2},
		{name: "a Configure phase", step: build + "statements {kind: STATEMENT_KIND_CONFIGURE}", want: 2},
		{name: "a later mode", step: "incremental {mode: 9}", want: 2},
		{
			name: "an uncounted write", want: 2,
			step: appends + "statements {kind: STATEMENT_KIND_WRITE when: WHEN_INCREMENTAL uncounted: true}",
		},
	} {
		step := &trouvev1.Step{}
		if err := prototext.Unmarshal([]byte(tt.step), step); err != nil {
			t.Fatal(err)
		}
		if got := lowestFormat([]*trouvev1.Step{{}, step}); got != tt.want {
			t.Errorf("%s needs format %d, want %d", tt.name, got, tt.want)
		}
	}
}
