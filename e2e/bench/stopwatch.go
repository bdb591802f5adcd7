package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
)

const stopwatchFlag = "stopwatch"

// usage is what a process used, from its start to its exit.
type usage struct{ seconds, peakMiB float64 }

func (u usage) time() float64   { return u.seconds }
func (u usage) memory() float64 { return u.peakMiB }

// measureCommand runs a command that must succeed, and discards its output.
//
// Linux counts a parent's peak memory into its child's. So the command is started
// by a fresh copy of this program, which is small.
func measureCommand(t testing.TB, cmd *exec.Cmd) (u usage) {
	self, err := os.Executable()
	check(t, err)
	cmd.Path, cmd.Args = self, append([]string{filepath.Base(self), "-" + stopwatchFlag, cmd.Path}, cmd.Args[1:]...)
	_, err = fmt.Sscan(harness.Run(t, cmd), &u.seconds, &u.peakMiB)
	check(t, err)
	return u
}

// stopwatch is that copy's main function.
func stopwatch(args []string) (exitCode int) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	var err error
	took := elapsed(func() { err = cmd.Run() })
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts in bytes, not in KiB
		peak /= 1024
	}
	fmt.Println(took, peak)
	return 0
}

// ownCPU returns the seconds of CPU time that this process has used.
func ownCPU(t testing.TB) float64 {
	var used syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
