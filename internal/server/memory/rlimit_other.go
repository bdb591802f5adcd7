//go:build !linux

package memory

import "github.com/KimMachineGun/automemlimit/memlimit"

// dataLimit reports no limit, because only Linux counts Go's heap in RLIMIT_DATA.
func dataLimit() (uint64, error) { return 0, memlimit.ErrNoLimit }
