package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// marshal returns a value as JSON, on one line. Messages have the field names
// of the proto files. Their spacing is made even, because protojson varies it
// from build to build on purpose.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	message, ok := value.(proto.Message)
	if !ok {
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(value)
		return bytes.TrimSpace(out.Bytes()), err
	}
	uneven, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(message)
	if err != nil {
		return nil, err
	}
	err = json.Compact(&out, uneven)
	return out.Bytes(), err
}

// JSON prints a message, or any other value, as one line.
func (p *Printer) JSON(value any) error {
	line, err := marshal(value)
	if err != nil {
		return err
	}
	p.data(string(line) + "\n")
	return nil
}

// PlanJSON prints a plan as one JSON object with a line for each step, so that
// two plans can be compared with diff. Steps are encoded in parallel, a batch
// at a time, which keeps a large plan quick and out of memory.
func (p *Printer) PlanJSON(plan *trouvev1.Plan) error {
	steps := plan.GetSteps()
	plan.Steps = nil
	head, err := marshal(plan)
	plan.Steps = steps
	if err != nil {
		return err
	}
	opening := strings.TrimSuffix(string(head), "}")
	if opening != "{" {
		opening += ","
	}
	p.data(opening + `"steps":[`)
	separator := "\n"
	for batch := range slices.Chunk(steps, 512) {
		lines, err := marshalSteps(batch)
		if err != nil {
			return err
		}
		for _, line := range lines {
			p.data(separator)
			p.data(string(line))
			separator = ",\n"
		}
	}
	p.data("\n]}\n")
	return nil
}

func marshalSteps(steps []*trouvev1.Step) ([][]byte, error) {
	lines := make([][]byte, len(steps))
	workers := runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < len(steps); i += workers {
				if lines[i], err = marshal(steps[i]); err != nil {
					return fmt.Errorf("encoding the step for %s: %w", steps[i].GetTrouve(), err)
				}
			}
			return nil
		})
	}
	return lines, group.Wait()
}
