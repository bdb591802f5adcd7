// Trouve builds SQL tables on Snowflake. Run `trouve --help` for its commands.
package main

import (
	"os"

	"github.com/trouve-sql/trouve/client/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
