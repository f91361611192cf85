package inlays3_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/inlay-go/inlay"
	"github.com/inlay-go/inlay/dataset"
	"github.com/inlay-go/inlay/inlays3"
)

func ExampleClient() {
	// A program would get its client from s3.NewFromConfig. This one talks to a stand-in.
	server := httptest.NewServer(newFake())
	defer server.Close()
	client := clientOf(server.URL)

	ctx, viaS3 := context.Background(), inlays3.Client(client)
	if err := copyFile(ctx, "../examples/sensors.parquet", "s3://lake/sensors/year=2026/a.parquet", viaS3); err != nil {
		log.Fatal(err)
	}
	sensors, err := dataset.Open(ctx, []string{"s3://lake/sensors/"}, viaS3)
	if err != nil {
		log.Fatal(err)
	}
	defer sensors.Close()
	for batch, err := range sensors.Scan(ctx, inlay.Select("sensor", "year"), inlay.Limit(1)) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batch.Columns())
	}
	// Output: [["boiler-1"] [2026]]
}

func copyFile(ctx context.Context, name, url string, options ...dataset.WriteOption) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	output, err := dataset.Create(ctx, url, options...)
	if err != nil {
		return err
	}
	defer output.Abort()
	if _, err := output.Write(content); err != nil {
		return err
	}
	return output.Commit()
}
