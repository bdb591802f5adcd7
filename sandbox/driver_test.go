package sandbox_test

import (
	"context"
	"database/sql/driver"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	sf "github.com/snowflakedb/gosnowflake/v2"
)

type arrowStreamer interface {
	QueryArrowStream(context.Context, string, ...driver.NamedValue) (sf.ArrowStreamLoader, error)
}

// The driver's rows hide the precision of a timestamp. Only its Arrow stream
// gives the description of each column as the server sent it.
func TestArrowStreamDescribesColumns(t *testing.T) {
	t.Parallel()
	server := netip.MustParseAddrPort(start(t, "").Addr())
	conn, err := sf.SnowflakeDriver{}.OpenWithConfig(t.Context(), sf.Config{
		Account: "a", User: "u", Password: "p",
		Protocol: "http", Host: server.Addr().String(), Port: int(server.Port()),
		Params: map[string]*string{"quoted_identifiers_ignore_case": new("true")},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := conn.Close(); err != nil {
			t.Error(err)
		}
	})
	streamer, ok := conn.(arrowStreamer)
	if !ok {
		t.Fatalf("%T has no Arrow stream", conn)
	}

	const query = `select null::timestamp_ntz(3) "a", null::timestamp_ltz(0) b, null::timestamp_tz c, 1 / 0 d`
	stream, err := streamer.QueryArrowStream(sf.WithDescribeOnly(t.Context()), query)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range stream.RowTypes() {
		got = append(got, fmt.Sprintf("%s %s %d", c.Name, c.Type, c.Scale))
	}
	want := []string{"A timestamp_ntz 3", "B timestamp_ltz 0", "C timestamp_tz 9", "D fixed 6"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
