package attest

import (
	"strings"
	"testing"
)

func TestPublicAddress(t *testing.T) {
	for remote, want := range map[string]string{
		"https://example.com/shop/cart.git":                 "git+https://example.com/shop/cart",
		"HTTPS://example.com:8443/shop/cart.git/":           "git+https://example.com:8443/shop/cart",
		"https://ann:secret@example.com/shop/cart":          "git+https://example.com/shop/cart",
		"https://secret@example.com/shop/cart":              "git+https://example.com/shop/cart",
		"https://ann:sec@ret@example.com/shop/cart":         "git+https://example.com/shop/cart",
		"https://example.com/shop/cart?token=secret#secret": "git+https://example.com/shop/cart",
		"git@example.com:shop/cart.git":                     "git+ssh://example.com/shop/cart",
		"git+ssh://git@example.com:22/shop/cart":            "git+ssh://example.com:22/shop/cart",
		"git://example.com/cart":                            "git://example.com/cart",

		"https://sec/ret@example.com/cart":        "",
		"https://ann:12/secret@example.com/cart":  "",
		"https://sec#ret@example.com/cart":        "",
		"ann:secret@example.com:cart":             "",
		"helper::https://secret@example.com/cart": "",
		"ext::ssh -i /home/ann/key host":          "",
		"file://host/home/ann/cart":               "",
		"/home/ann/cart":                          "",
		"../a:b":                                  "",
		"":                                        "",
	} {
		if got := publicAddress(remote); got != want {
			t.Errorf("%q gives %q, want %q", remote, got, want)
		}
	}
}

// Whatever stands before the @, an address is either the repository's own or left out.
func FuzzPublicAddress(f *testing.F) {
	for _, credentials := range []string{"ann:secret", "a/b", "a?b", "a#b", "a%40b", "a:1/b", "a@b", "a://b"} {
		f.Add(credentials)
	}
	f.Fuzz(func(t *testing.T, credentials string) {
		for _, remote := range []string{"https://" + credentials + "@example.com/cart", credentials + "@example.com:cart"} {
			got := publicAddress(remote)
			if _, rest, _ := strings.Cut(got, "://"); got != "" && rest != "example.com/cart" {
				t.Errorf("%q gives %q", remote, got)
			}
		}
	})
}
