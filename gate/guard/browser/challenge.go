package browser

import (
	"strings"

	"rein/internal/text"
)

// A Challenge is something on a page that only a person may answer. "" is none.
type Challenge string

// The kinds, as they read in a sentence.
const (
	Captcha      Challenge = "a CAPTCHA"
	SecondFactor Challenge = "a second factor"
	Interstitial Challenge = "a challenge page"
)

// A pattern is matched against short text in lower case.
type pattern text.Pattern

// maxName is longer than any control's name, title or selector that marks a challenge.
const maxName = 300

func (p *pattern) matches(name string) bool {
	if name == "" || len(name) > maxName {
		return false
	}
	return (*text.Pattern)(p).Compiled().MatchString(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(name, "’", "'"))))
}

// A field's name ends with what it takes, or goes on to say where that comes from.
const fieldEnd = `( \(.*\))?( (input|field|box|textbox|text box|here|below|above))*( (sent|from|we|you|shown|in|generated|displayed)\b.*)?[ .:*]*$`

var (
	humanBox = pattern{Source: `^(i'?m|i am) (not a robot|(a )?human)\b|^(verify|confirm) (that )?you('re| are) (a )?human|` +
		`^hcaptcha checkbox|` +
		`^ich bin kein roboter|^je ne suis pas un robot|^no soy un robot|^não sou um robô|^non sono un robot|^私はロボットではありません`}
	puzzleButton = pattern{Source: `^(press (&|and) hold|get an audio challenge|start puzzle|slide to (verify|complete the puzzle)|` +
		`click to verify)$`}
	puzzleFrame = pattern{Source: `^(recaptcha challenge|main content of the hcaptcha challenge|hcaptcha challenge|` +
		`datadome captcha|(human )?verification challenge)`}
	captchaField = pattern{Source: `(\bcaptcha( (code|answer|text))?|^(type|enter) (the )?characters|` +
		`^(type|enter) the (text|letters) you (see|hear))` + fieldEnd}
	codeField = pattern{Source: `\b((verification|authentication|authenticator|one[- ]time|two[- ](factor|step)|2fa|mfa|sms|` +
		`login|sign[- ]in|recovery|backup|(\d|four|six|eight)[- ]digit)` +
		`( \w+)? (pass)?code|one[- ]time (password|pin)|t?otp( code)?|digit \d of \d|code (from|in) your (authenticator|authentication) app)` + fieldEnd}
	// aboutOne marks a control that finds, explains or sets up a challenge.
	aboutOne = pattern{Source: `\b(search\w*|filter|ask|link|tab|toggle|switch|enable|disable|settings?|docs?|documentation|` +
		`article|result|heading|menu|section|example|template|email address|phone number|` +
		`card|cv[cv]2?|discount|coupon|promo\w*|voucher|gift|site verification|zip|postal|pin code)\b`}
	// A plain field is a second factor only under a heading that says so.
	factorHeading = pattern{Source: `^((two|2|multi)[- ](factor|step) (authentication|verification)|verify your identity|` +
		`enter (the |your )?(verification|authentication) code)$`}
	plainCode = pattern{Source: `^((enter )?(the |your )?code|digit \d)[ .:*]*$`}

	interstitialTitle = pattern{Source: `^(just a moment(\.\.\.|…)|attention required! \| cloudflare|robot check|` +
		`(bloomberg - )?are you a (robot|human)\?|robot or human\?|human verification|` +
		`access to this page has been denied\.?|pardon our interruption|vercel security checkpoint|ddos-guard|making sure you're not a bot!|verify you are (a )?human|checking your browser.{0,3})$`}
	interstitialPage = pattern{Source: `^https://(www\.google\.[a-z.]+/sorry/|www\.linkedin\.com/checkpoint/challenge|` +
		`www\.amazon\.[a-z.]+/errors/validatecaptcha|([\w-]+\.)*captcha-delivery\.com/)`}
	factorPage = pattern{Source: `^https://(github\.com/sessions/(two-factor|verified-device)|` +
		`accounts\.google\.com/(v\d/)?signin/(v\d/)?challenge/(totp|ipp|dp|az|sk|ootp|bc)\b|` +
		`api-[\w-]+\.duosecurity\.com/(frame|prompt)|www\.amazon\.[a-z.]+/ap/mfa)`}
	captchaFrame = pattern{Source: `^https://(www\.(google\.com|recaptcha\.net)/recaptcha/(api2|enterprise)/anchor|` +
		`([\w-]+\.)*(captcha-delivery|arkoselabs|funcaptcha)\.com/|` +
		`([\w-]+\.)*hcaptcha\.com/.*frame=checkbox(&|$)|challenges\.cloudflare\.com/.*/(normal|compact|flexible)\b)`}

	widget = pattern{Source: `not a robot|\bi am human|verify (that )?you are human|` +
		`\b((re|h|fun)?captcha|turnstile) (check ?box|challenge|widget|i?frame|image|tile|puzzle|slider|verify button|audio)|` +
		`\b(solve|complete|pass|bypass) (the |this |any )?(\w+ )?((re|h)?captcha|turnstile|(cloudflare|bot|human) (challenge|check|verification))\b`}
	widgetSelector = pattern{Source: `[.#](g-recaptcha|h-captcha|cf-turnstile)(-response)?($|[^\w-])|` +
		`#recaptcha-(anchor|verify-button|audio-button)|\.recaptcha-checkbox|\.rc-imageselect|#px-captcha|` +
		`iframe\[[^\]]*(captcha|challenges\.cloudflare\.com|arkoselabs)|name=\W*(g-recaptcha|h-captcha|cf-turnstile)-response`}
	codeSelector = pattern{Source: `autocomplete=\W*one-time-code|(#|(name|id)=\W*)` + codeNames + `($|[^\w-])`}
	codeName     = pattern{Source: `^` + codeNames + `$`}
	codeErrand   = pattern{Source: `\b(type|enter|fill|input|` +
		`submit)\b.*\b((verification|authentication|one[- ]time|2fa|mfa|two[- ]factor) code|t?otp)\b`}
)

const codeNames = `((app_|sms_)?t?otp([_-]?(code|pin|attempt))?|(mfa|2fa|two[_-]?factor|verification)[_-]?code)`

// Challenge returns what the call itself says that it would work on.
func (c Call) Challenge() Challenge {
	if !c.acts() {
		return ""
	}
	for _, a := range c.args {
		var found Challenge
		switch {
		case oneOf(scriptKeys, a.key) || a.key == "text" && c.says("javascript"):
			found = inScript(a.text)
		case oneOf("element startElement name selector target iframeSelector frame", a.key):
			found = inTarget(a.text, c.says(typing))
		case oneOf("action prompt instruction", a.key) && !aboutOne.matches(a.text):
			if found = inTarget(a.text, false); codeErrand.matches(a.text) {
				found = SecondFactor
			}
		}
		if found != "" {
			return found
		}
	}
	return ""
}

// inTarget judges a selector, or an element's description.
func inTarget(target string, types bool) Challenge {
	switch {
	case widgetSelector.matches(target):
		return Captcha
	case types && codeSelector.matches(target):
		return SecondFactor
	case aboutOne.matches(target):
		return ""
	case widget.matches(target), types && captchaField.matches(target):
		return Captcha
	case types && codeField.matches(target):
		return SecondFactor
	}
	return ""
}

// inScript judges the quoted selectors of a script that clicks or fills. One that only reads may name any.
func inScript(script string) Challenge {
	tight := strings.ReplaceAll(strings.ReplaceAll(script, " ", ""), "==", "")
	types := containsOne(tight, ".value= .innerHTML= .fill( .type( .pressSequentially(")
	if !types && !containsOne(tight, ".click( .check( .dispatchEvent(") {
		return ""
	}
	for _, finder := range []string{"querySelector(", "querySelectorAll(", "ocator(", "getByLabel(", "page.fill(", "page.click(", "getElementById("} {
		prefix := ""
		if finder == "getElementById(" {
			prefix = "#"
		}
		for _, rest := range strings.Split(script, finder)[1:] {
			if rest = strings.TrimSpace(rest); rest == "" {
				continue
			}
			target, _, _ := strings.Cut(rest[1:], rest[:1])
			if found := inTarget(prefix+target, types); found != "" {
				return found
			}
		}
	}
	return ""
}
