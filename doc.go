// Package inlay reads and writes Parquet files.
package inlay
