package guard

import (
	"slices"
	"strings"
)

// environmentSwitches are the variables by which frameworks choose their database.
var environmentSwitches = []struct{ programs, variable string }{
	{"rails rake", "RAILS_ENV"},
	{"mix", "MIX_ENV"},
	{"artisan sail console symfony", "APP_ENV"},
	{"sequelize sequelize-cli knex", "NODE_ENV"},
}

func isTestName(database string) bool {
	name := strings.TrimRight(strings.ToLower(database), "0123456789_")
	return matchesOne("test testdb test_* *_test *-test *_testing", name) && !strings.Contains(name, "prod")
}

// resetsTestDatabase reports whether a command that drops a database is aimed at the one that tests fill anew.
func (s *scope) resetsTestDatabase(c command) bool {
	if slices.ContainsFunc(c.args, func(v value) bool { return strings.Contains(strings.ToLower(v.text), "prod") }) {
		return false
	}
	switch c.name {
	case "dropdb":
		_, names := c.parse("-h -p -U --host --port --username --maintenance-db")
		return len(names) == 1 && isTestName(names[0].text)
	case "mysqladmin", "mariadb-admin":
		return isTestName(c.after("drop"))
	case "artisan", "sail":
		// Without a file of its own, Laravel's testing environment has the database of .env.
		if !s.isMissing(s.absolute("artisan")) && s.isMissing(s.absolute(".env.testing")) {
			return false
		}
	}
	// An address overrides the environment's own, and a task that ends in :all takes every environment.
	address, hasAddress := s.exported["DATABASE_URL"]
	if !hasAddress {
		address = s.getenv("DATABASE_URL")
	}
	takesAll := slices.ContainsFunc(c.args, func(v value) bool {
		return matchesOne("db:drop:all db:purge:all DATABASE_URL=* --database* --url*", v.text)
	})
	if takesAll || (address != "" && !isTestName(address[strings.LastIndexByte(address, '/')+1:])) {
		return false
	}
	for _, row := range environmentSwitches {
		if !oneOf(row.programs, c.name) {
			continue
		}
		chosen := s.exported[row.variable]
		for _, v := range c.values("--env -e") {
			chosen = v.text
		}
		for _, arg := range c.args {
			if setting, ok := strings.CutPrefix(arg.text, row.variable+"="); ok {
				chosen = setting
			}
		}
		return oneOf("test testing", chosen)
	}
	return false
}
