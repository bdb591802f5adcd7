package parallel

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestForCallsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, batch, 5*batch + 1} {
		calls := make([]int, n)
		if err := For(t.Context(), n, func(i int) { calls[i]++ }); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("calls for %d indexes: %v", n, calls)
		}
	}
}

func TestForPanicsInItsCaller(t *testing.T) {
	defer func() {
		if value := fmt.Sprint(recover()); !strings.Contains(value, "broken") {
			t.Errorf("recovered %s", value)
		}
	}()
	_ = For(t.Context(), 5*batch, func(int) { panic("broken") })
}
