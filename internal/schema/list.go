package schema

import "github.com/apache/arrow-go/v18/arrow"

// ListLike returns the type of a list of element, in the flavour of another list type.
func ListLike(flavour arrow.DataType, element arrow.Field) arrow.DataType {
	return listLike(flavour, element)
}
