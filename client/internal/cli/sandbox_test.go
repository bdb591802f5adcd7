package cli

import "testing"

func TestSandboxStaysOnLoopback(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "[::1]:7080": true, "localhost:7080": true,
		":7080": false, "0.0.0.0:7080": false, "[::]:7080": false, "localhost.example:7080": false,
	} {
		if err := checkSandboxAddress(address, false); (err == nil) != loopback {
			t.Errorf("%s: got %v", address, err)
		}
		if err := checkSandboxAddress(address, true); err != nil {
			t.Errorf("%s with --insecure: got %v", address, err)
		}
	}
}
