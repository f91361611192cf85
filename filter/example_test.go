package filter_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
)

func Example() {
	file, err := inlay.Open("../examples/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	hot, err := filter.Parse("any(samples, s -> s > 40)")
	if err != nil {
		log.Fatal(err)
	}
	for _, order := range []filter.Order{filter.SQL, filter.IEEE} {
		for batch, err := range file.Scan(context.Background(), inlay.Where(hot), inlay.FloatOrder(order), inlay.Select("samples")) {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(order, batch.Column(0))
		}
	}
	// Output:
	// sql [[41 42]]
	// sql [[3.75 NaN] [4.5 NaN]]
	// ieee [[41 42]]
}

func ExampleAnd() {
	names := []string{"roof-3", "o'clock"}
	fmt.Println(filter.And(
		filter.In(filter.Col("sensor"), names...),
		filter.Ge(filter.Col("time"), time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))))
	// Output: sensor in ('roof-3', 'o''clock') and time >= timestamp '2026-03-01T09:00:00Z'
}

func ExampleAny() {
	fmt.Println(filter.Any(filter.Col("alerts"), filter.Eq(filter.Elem("code"), 500)))
	// Output: any(alerts, e -> e.code = 500)
}

func ExampleLookup() {
	fmt.Println(filter.Eq(filter.Lookup(filter.Col("attrs"), "power"), "solar"))
	// Output: attrs['power'] = 'solar'
}

func ExampleParse_error() {
	_, err := filter.Parse("reading > 2 && sensor = 'lab-2'")
	fmt.Println(err)
	// Output:
	// filter, at character 13: unexpected "&"; write "and"
	//   reading > 2 && sensor = 'lab-2'
	//               ^
}
