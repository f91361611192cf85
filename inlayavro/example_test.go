package inlayavro_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/twmb/avro"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
	"github.com/inlay-go/inlay/inlayavro"
)

func Example() {
	type User struct {
		Name  string  `avro:"name"`
		Email *string `avro:"email"`
	}
	users, err := inlayavro.New[User](avro.MustParse(`{"type": "record", "name": "User", "fields": [
		{"name": "name", "type": "string"},
		{"name": "email", "type": ["null", "string"]}]}`))
	if err != nil {
		log.Fatal(err)
	}

	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	name := filepath.Join(folder, "users.parquet")
	if err := users.WriteFile(name, []User{{"Ann", new("ann@example.com")}, {"Bo", nil}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(users.ReadFile(context.Background(), name, inlay.Where(filter.IsNull(filter.Col("email")))))
	// Output: [{Bo <nil>}] <nil>
}

func ExampleSchemaOf() {
	schema, err := inlayavro.SchemaOf(arrow.NewSchema([]arrow.Field{
		{Name: "scores", Type: arrow.ListOfNonNullable(arrow.PrimitiveTypes.Float64), Nullable: true},
	}, nil))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(schema.Canonical()))
	// Output: {"name":"Row","type":"record","fields":[{"name":"scores","type":["null",{"type":"array","items":"double"}]}]}
}
