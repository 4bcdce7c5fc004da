package manifest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// checkQuantities returns an error that names the first invalid quantity in an object.
// It must run before the normal decoder, which does not name the field, accepts negative amounts, and hangs on a huge exponent.
// Typed is the object's API type, which is needed to tell a quantity from a label with the same name.
func checkQuantities[Typed any](text []byte) error {
	var first error
	check := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *resource.Quantity) error {
		value, err := decoder.ReadValue()
		if err != nil || value.Kind() == 'n' {
			return err
		}
		name := decoder.StackPointer().LastToken()
		amount := strings.TrimSpace(strings.Trim(string(value), `"`))
		if err := checkQuantity(name, amount); err != nil {
			first = cmp.Or(first, fmt.Errorf("%s: %w", name, err))
		}
		return nil
	})
	// With these options, other errors do not stop the check. decode reports them later.
	lenient := json.JoinOptions(jsonv1.DefaultOptionsV1(), json.MatchCaseInsensitiveNames(false))
	_ = json.Unmarshal(text, new(Typed), lenient, json.WithUnmarshalers(check))
	return first
}

func checkQuantity(name, value string) error {
	if err := units.CheckBounds(value); err != nil {
		return err
	}
	_, err := units.ParseQuantity(value)
	if !isSize(name) {
		return err
	}
	// A short size in thousandths, such as 512m, is a mistake for 512Mi. A long one is valid: the API server writes 1.1Gi that way.
	if err == nil && len(value) > len("99999m") {
		return nil
	}
	_, err = units.ParseSize(value)
	return err
}

func isSize(name string) bool {
	switch name {
	case "memory", "ephemeral-storage", "storage", "sizeLimit":
		return true
	}
	return strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
}
