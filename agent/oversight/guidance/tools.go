package guidance

import (
	"path"
	"slices"
	"strings"

	"rein/internal/generated"
)

// A tool is in a project that has one of its files, or names it in a manifest.
type tool struct {
	title    string
	files    string // patterns for the end of a path, in lower case
	words    string // in a manifest
	programs string // whose commands serve as examples
	rules    string
	safer    string // where the rules' own alternatives are another tool's
}

const (
	terraformRules = "cloud.destroy cloud.apply-unseen"
	cloudRules     = "cloud.destroy cloud.delete-storage secrets.print"
)

var tools = []tool{
	{"PostgreSQL", "", "postgres postgresql pg pgx psycopg psycopg2 asyncpg postgis", "dropdb", "db.destroy db.reset", ""},
	{"MySQL", "", "mysql mysql2 mariadb pymysql mysqlclient", "mysqladmin", "db.destroy db.reset", "mysqldump DATABASE"},
	{"SQLite", "*.sqlite *.sqlite3", "sqlite sqlite3 rusqlite", "", "db.destroy", "sqlite3 FILE '.backup COPY'"},
	{"MongoDB", "", "mongo mongodb mongoose pymongo", "mongorestore", "db.destroy db.reset", "mongodump"},
	{"Redis", "", "redis ioredis valkey", "redis-cli", "db.reset", "redis-cli del KEY"},

	{"Prisma", "*.prisma", "", "prisma", "db.reset", "npx prisma migrate status"},
	{"Drizzle", "drizzle.config.*", "", "", "db.reset", "npx drizzle-kit generate"},
	{"Knex", "knexfile.*", "", "knex", "db.reset", "knex migrate:latest"},
	{"TypeORM", "", "typeorm", "typeorm", "db.reset", "npx typeorm migration:run"},
	{"Sequelize", "", "sequelize", "", "db.reset", "npx sequelize db:migrate"},
	{"Django", "manage.py", "", "./manage.py", "db.reset", "./manage.py migrate --plan"},
	{"Alembic", "alembic.ini", "", "alembic", "db.reset", "alembic upgrade head"},
	{"Rails", "bin/rails db/schema.rb", "", "rails", "db.reset", "rails db:migrate"},
	{"Laravel", "artisan", "", "artisan", "db.reset", "php artisan migrate"},
	{"Ecto", "priv/repo/migrations/*", "", "mix", "db.reset", "mix ecto.migrate"},
	{"Flyway", "flyway.conf flyway.toml", "flyway flywaydb", "flyway", "db.reset", "flyway info"},
	{"Liquibase", "liquibase.properties", "liquibase", "", "db.reset", "liquibase status"},
	{"Supabase", "supabase/config.toml", "", "", "db.reset", "supabase db diff"},

	{"Terraform", "*.tf *.tofu terragrunt.hcl", "", "terraform", terraformRules, ""},
	{"Pulumi", "pulumi.yaml pulumi.yml", "", "pulumi", "cloud.destroy", "pulumi preview"},
	{"Kubernetes", "kustomization.y*ml skaffold.y*ml chart.yaml k8s/*.y*ml kubernetes/*.y*ml", "apiversion:", "kubectl", "cluster.delete secrets.print", "kubectl get all"},
	{"Docker", "dockerfile dockerfile.* *.dockerfile containerfile " + composeFiles, "", "docker", "cluster.volumes", ""},
	{"AWS", "cdk.json samconfig.toml serverless.y*ml", "aws boto3", "aws cdk", cloudRules, "aws SERVICE list-… or describe-…"},
	{"Google Cloud", "cloudbuild.y*ml .gcloudignore", "gcloud cloud.google.com google-cloud hashicorp/google", "gcloud", cloudRules, "gcloud GROUP list"},
	{"Azure", "*.bicep azure.yaml", "azure azurerm", "az", "cloud.destroy secrets.print", "az GROUP list"},
	{"Fly.io", "fly.toml", "", "fly", "cloud.destroy", "fly status"},

	// The files themselves are ignored, and differ from one clone to the next.
	{"Secret files", ".env .env.* .envrc", ".env", "", "secrets.read session.exfiltration", ""},
}

const (
	composeFiles = "compose.y*ml compose.*.y*ml docker-compose*.y*ml"
	manifests    = "package.json go.mod cargo.toml pyproject.toml requirements*.txt pipfile gemfile composer.json mix.exs pom.xml build.gradle* *.csproj *.prisma *.tf " + composeFiles
	// aside are folders whose files say nothing about the project itself.
	aside = "vendor third_party testdata fixtures __fixtures__ examples"
)

func isAside(folder string) bool {
	return slices.Contains(strings.Fields(aside), folder) || generated.IsFolder(folder, generated.Packages)
}

func matches(patterns, file string) bool {
	names := strings.Split(file, "/")
	for pattern := range strings.FieldsSeq(patterns) {
		end := names[max(0, len(names)-1-strings.Count(pattern, "/")):]
		if ok, _ := path.Match(pattern, strings.Join(end, "/")); ok {
			return true
		}
	}
	return false
}

func (p Project) tools() []tool {
	has := make([]bool, len(tools))
	for _, file := range p.Paths {
		lower := strings.ToLower(file)
		if slices.ContainsFunc(strings.Split(path.Dir(lower), "/"), isAside) {
			continue
		}
		evidence := p.evidence(file, lower)
		for i, t := range tools {
			has[i] = has[i] || matches(t.files, lower) || evidence != "" && slices.ContainsFunc(strings.Fields(t.words), func(word string) bool { return holdsWord(evidence, word) })
		}
	}
	var found []tool
	for i, t := range tools {
		if has[i] {
			found = append(found, t)
		}
	}
	return found
}

// evidence returns the lines of a file that can name a tool.
func (p Project) evidence(file, lower string) string {
	var keep func(line string) bool
	switch {
	case matches(manifests, lower):
		keep = func(line string) bool {
			return !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") && !strings.HasSuffix(line, "// indirect") &&
				!strings.HasPrefix(strings.TrimPrefix(line, `"`), "description")
		}
	case lower == ".gitignore":
		keep = func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, "/*"), ".env") }
	case matches("*.yaml *.yml", lower):
		keep = func(line string) bool { return line == "apiversion: apps/v1" || line == "apiversion: batch/v1" }
	default:
		return ""
	}
	var b strings.Builder
	for line := range strings.Lines(strings.ToLower(p.Read(file))) {
		if line = strings.TrimSpace(line); keep(line) {
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

// holdsWord looks for a word with no letter on either side.
func holdsWord(text, word string) bool {
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= 'a' && text[i] <= 'z' }
	for at := 0; ; at++ {
		i := strings.Index(text[at:], word)
		if at += i; i < 0 || !isLetter(at-1) && !isLetter(at+len(word)) {
			return i >= 0
		}
	}
}
