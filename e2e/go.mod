module github.com/trouve-sql/trouve/e2e

go 1.26.0

replace github.com/trouve-sql/trouve => ../
