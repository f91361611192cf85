//go:build integration

package dataset_test

import "testing"

func TestTenThousandFiles(t *testing.T) { scanManyFiles(t, 10_000) }

func TestThousandsOfPartitions(t *testing.T) { writeManyPartitions(t, 4000) }
