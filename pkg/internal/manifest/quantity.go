package manifest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

var (
	// resourceBlock narrows the search for quantities, as a label too may be called "memory".
	resourceBlock = regexp.MustCompile(`"(?:requests|limits|emptyDir|overhead)":\s*\{[^{}]*\}`)
	quantityField = regexp.MustCompile(`"(memory|cpu|ephemeral-storage|sizeLimit|storage)":\s*"([^"]*)"`)
)

// checkQuantities names the first bad quantity in an object, which the API types' own error does not.
func checkQuantities(text []byte) error {
	for _, block := range resourceBlock.FindAll(text, -1) {
		for _, field := range quantityField.FindAllSubmatch(block, -1) {
			name := string(field[1])
			if err := checkQuantity(name, string(field[2])); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func checkQuantity(name, value string) error {
	_, err := units.ParseQuantity(strings.TrimSpace(value))
	if name == "cpu" {
		return err
	}
	// A short size in thousandths, such as 512m, is a slip. A long one is how the API server writes 1.1Gi.
	if err == nil && len(value) > len("99999m") {
		return nil
	}
	_, err = units.ParseSize(value)
	return err
}
