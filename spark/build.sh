#!/usr/bin/env bash
# Builds the connector against the Spark in SPARK_HOME. Needs a JDK, 17 or later.
# Usage: spark/build.sh [JAR]    (default: spark/build/inlay-spark.jar)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
jar=${1:-$here/build/inlay-spark.jar}
if [ ! -d "${SPARK_HOME:-}/jars" ]; then
  echo "build.sh: set SPARK_HOME to a Spark 4.1 installation, the folder that holds jars/" >&2
  exit 1
fi
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -proc:none --release 17 -encoding UTF-8 -cp "$SPARK_HOME/jars/*" -d "$classes" "$here"/src/io/github/inlay/spark/*.java
mkdir -p "$(dirname "$jar")"
jar --create --file "$jar" -C "$classes" . -C "$here/resources" .
echo "$jar"
