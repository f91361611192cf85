package dataset_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/filter"
)

// A file is written as a folder for each sensor, and one sensor is read back.
func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "sensors")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	if err := partition(ctx, "../examples/sensors.parquet", folder); err != nil {
		log.Fatal(err)
	}

	sensors, err := dataset.Open(ctx, []string{folder})
	if err != nil {
		log.Fatal(err)
	}
	defer sensors.Close()
	for _, name := range sensors.Files() {
		fmt.Println(filepath.Base(filepath.Dir(name)))
	}

	type Reading struct {
		Sensor  string
		Reading float64
	}
	hot, _ := filter.Parse("sensor != 'lab-2' and reading between 41 and 42")
	for row, err := range inlay.Rows[Reading](ctx, sensors, inlay.Where(hot)) { // opens three files of four
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row)
	}
	// Output:
	// sensor=boiler-1
	// sensor=lab-2
	// sensor=roof-3
	// sensor=roof-4
	// {boiler-1 41.5}
}

func partition(ctx context.Context, name, folder string) error {
	file, err := inlay.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	w, err := dataset.NewWriter(ctx, folder, file.Schema(), dataset.PartitionBy("sensor"))
	if err != nil {
		return err
	}
	defer w.Abort()
	for batch, err := range file.Scan(ctx) {
		if err != nil {
			return err
		}
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return w.Close()
}

func ExampleOpenObject() {
	server := httptest.NewServer(http.FileServer(http.Dir("../examples")))
	defer server.Close()

	object, err := dataset.OpenObject(context.Background(), server.URL+"/sensors.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer object.Close()
	file, err := inlay.NewFile(object, object.Size())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.NumRows())
	// Output: 240
}
