// Conforms validates JSON files against a schema, for the scenarios.
//
//	go run ./internal/testutil/conforms SCHEMA FILE...
//
// It is a program of its own because the validator takes as long to start as all of recheck,
// and the scenarios' binary is started thousands of times.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: conforms SCHEMA FILE...")
	}
	schema, err := jsonschema.NewCompiler().Compile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range os.Args[2:] {
		if err := validate(schema, name); err != nil {
			log.Fatal(err)
		}
	}
}

func validate(schema *jsonschema.Schema, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	value, err := jsonschema.UnmarshalJSON(file)
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
