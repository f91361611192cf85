package inlay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/filter"
)

func ExampleFile_Explain() {
	file, err := inlay.Open("examples/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	plan, err := file.Explain(context.Background(), inlay.Where(filter.Gt(filter.Col("reading"), 40)), inlay.Select("time"))
	if err != nil {
		log.Fatal(err)
	}
	for step := range plan.Steps() {
		if step.Column() == "" {
			start, end := step.RowRange()
			fmt.Println(step.RowGroup(), start, end, step.Skipped(), step.Reason())
		}
	}
	// Output:
	// 0 0 60 true reading > 40: bounds [1.0, 25.0], no NaN
	// 1 60 120 false 15 of 60 rows may match
	// 2 120 180 false 60 of 60 rows may match
	// 3 180 240 true reading > 40: bounds [5.5, 29.5], no NaN
}
