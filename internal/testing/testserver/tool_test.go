package testserver

import "testing"

func TestAFreeAddressIsNotGivenOutTwice(t *testing.T) {
	addr := FreeAddr(t)
	if reserve(t, addr) {
		t.Errorf("%s was reserved a second time", addr)
	}
}
