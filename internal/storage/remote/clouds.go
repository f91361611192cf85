package remote

import "slices"

// AzureSchemes are the schemes of Azure's URLs: its own, and those that Hadoop gave it.
var AzureSchemes = []string{"az", "abfs", "abfss", "wasb", "wasbs"}

// Cloud names the cloud of a URL by its main scheme: s3, gs or az. It returns "" for any other name.
func Cloud(name string) string {
	scheme := Scheme(name)
	switch {
	case scheme == "s3" || scheme == "gs":
		return scheme
	case slices.Contains(AzureSchemes, scheme):
		return "az"
	}
	return ""
}
