// Trouve builds SQL tables on Snowflake. Run `trouve --help` for its commands.
package main

import (
	"os"

	"github.com/trouve-sql/trouve/client/internal/cli"
)

// version overrides the build's own, with -ldflags "-X main.version=v1.2.3".
var version string

func main() {
	os.Exit(cli.Main(version))
}
