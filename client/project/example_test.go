package project_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trouve-sql/trouve/client/project"
)

func ExampleLoad() {
	p, err := project.Load(context.Background(), "testdata/shop", project.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, trouve := range p.Trouves {
		fmt.Println(trouve.GetName(), "from", trouve.GetOrigin().GetFile())
	}
	// Output:
	// shop.core.users from shop/core/users.sql
	// shop.raw.users from shop/raw/users.yml
}
