package browser

import "strings"

// tags reads HTML. A sample of markup on a page is escaped there, and so is no tag.
func (r *reader) tags(html string) {
	html = strings.ToLower(html)
	for {
		var more bool
		if _, html, more = strings.Cut(html, "<"); !more {
			return
		}
		if strings.HasPrefix(html, "!--") {
			_, html, _ = strings.Cut(html, "-->")
			continue
		}
		var tag string
		tag, html, _ = strings.Cut(html, ">")
		switch name := tag[:strings.IndexAny(tag+" ", " \t\r\n")]; name {
		case "script", "style", "template", "noscript", "textarea":
			_, html, _ = strings.Cut(html, "</"+name)
		case "body":
			r.whole = true
		case "title":
			title, _, _ := strings.Cut(html, "<")
			r.title(title)
		case "iframe", "div", "input":
			r.found(inTag(name, tag))
		}
	}
}

func inTag(name, tag string) Challenge {
	source, class := attribute(tag, "src"), attribute(tag, "class")
	switch {
	case attribute(tag, "type") == "hidden", attribute(tag, "data-size") == "invisible", strings.Contains(source, "size=invisible"):
		return ""
	case name == "iframe" && captchaFrame.matches(source[:min(len(source), maxName)]),
		name == "div" && (oneOf(class, "g-recaptcha") || oneOf(class, "h-captcha") || oneOf(class, "cf-turnstile") || attribute(tag, "id") == "px-captcha"):
		return Captcha
	case name == "iframe" && factorPage.matches(pageOf(source)),
		name == "input" && (attribute(tag, "autocomplete") == "one-time-code" || codeName.matches(attribute(tag, "name"))):
		return SecondFactor
	}
	return ""
}

func attribute(tag, name string) string {
	for rest := tag; ; {
		before, value, ok := strings.Cut(rest, name+"=")
		if !ok || value == "" {
			return ""
		}
		if rest = value; strings.TrimRight(before, " \t\r\n") == before {
			continue
		}
		end := " "
		if value[0] == '"' || value[0] == '\'' {
			end, value = value[:1], value[1:]
		}
		value, _, _ = strings.Cut(value, end)
		return value
	}
}
