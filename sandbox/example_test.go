package sandbox_test

import (
	"database/sql"
	"fmt"
	"log"

	_ "github.com/snowflakedb/gosnowflake/v2"

	"github.com/trouve-sql/trouve/sandbox"
)

// This example starts a sandbox that keeps nothing, and queries it through
// Snowflake's driver.
func Example() {
	server, err := sandbox.Start(sandbox.Options{})
	if err != nil {
		log.Fatal(err)
	}
	db, err := sql.Open("snowflake", "user:password@"+server.Addr()+"?account=any&protocol=http")
	if err != nil {
		log.Fatal(err)
	}

	var answer string
	if err := db.QueryRow("select iff(1 < 2, 'yes', 'no')").Scan(&answer); err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)

	if err := db.Close(); err != nil {
		log.Fatal(err)
	}
	if err := server.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: yes
}
