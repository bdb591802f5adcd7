// Package memory finds out how much memory this process may use.
package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Unlimited is the limit of a process that has none that can be found.
const Unlimited = math.MaxInt64

// heapShare is the part of the limit that Go's collector may plan with. The rest is
// for what Go does not count, above all the copies that SQLite makes of a large plan.
const heapShare = 0.5

// Limit returns the bytes that the process may use: the least of its container's
// limit, its `ulimit -d` and the machine's memory.
func Limit() int64 {
	least := uint64(Unlimited)
	for _, source := range []memlimit.Provider{memlimit.FromCgroup, dataLimit, memlimit.FromSystem} {
		// An error means that this system has no limit of that kind.
		if limit, err := source(); err == nil {
			least = min(least, limit)
		}
	}
	return int64(least)
}

// ConfigureCollector makes the garbage collector work harder as the process nears
// [Limit]. It does nothing if $GOMEMLIMIT is set.
func ConfigureCollector() error {
	_, err := memlimit.Set(memlimit.WithProvider(memlimit.Limit(uint64(Limit()))), memlimit.WithRatio(heapShare))
	return err
}
