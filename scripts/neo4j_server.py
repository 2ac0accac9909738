"""Run Neo4j Community on loopback without Docker. Needs Java 25 and Maven 3.10.

The password comes from NEO4J_PASSWORD, the port from NEO4J_PORT (7687), and data goes under
NEO4J_HOME (~/.vqa-neo4j). Only the standard library is used, so it runs before anything is installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = "2026.08.1"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>vqa</groupId><artifactId>neo4j-launcher</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""
CONFIG = """server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.bolt.telemetry.enabled=false
server.fleet_discovery.enabled=false
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=1g
dbms.security.auth_enabled=true
dbms.fleet_manager.enabled=false
dbms.usage_report.enabled=false
db.tx_log.rotation.retention_policy=keep_none
"""
MARKER = "# Written by vqa's launcher at every start.\n"


def is_available() -> bool:
    return bool(shutil.which("java") and shutil.which("mvn"))


def resolve_classpath() -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"
        subprocess.run(["mvn", "-q", "-B", goal, "-Dmdep.outputFile=classpath"], cwd=folder, check=True)
        return Path(folder, "classpath").read_text()


def prepare(home: Path, port: int, password: str) -> list[str]:
    """Set up `home`, and return the command that starts the server."""
    config = home / "conf" / "neo4j.conf"
    if config.exists() and not config.read_text().startswith(MARKER):
        sys.exit(f"{home} holds another Neo4j installation; point NEO4J_HOME at a new folder.")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(MARKER + CONFIG.format(port=port))
    opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")]
    native = ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
    java = ["java", "-Xmx2g", *opens, *native, "-cp", resolve_classpath()]
    if not (home / "data" / "databases" / "system").exists():
        # The password goes through a private argument file, since command lines are public.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as arguments:
            quoted = password.replace("\\", "\\\\").replace('"', '\\"')
            arguments.write(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"')
            arguments.flush()
            folders = {"NEO4J_HOME": str(home), "NEO4J_CONF": str(config.parent)}
            subprocess.run([*java, f"@{arguments.name}"], env=os.environ | folders, check=True)
    return [*java, "org.neo4j.server.Neo4jCommunity", f"--home-dir={home}", f"--config-dir={config.parent}",
            "--console-mode"]  # fmt: skip


def main() -> None:
    password = os.environ.get("NEO4J_PASSWORD", "")
    if len(password) < 8:
        sys.exit("Set NEO4J_PASSWORD to a password of at least 8 characters.")
    if not is_available():
        sys.exit("This needs Java 25 and Maven 3.10. With Docker, use `docker compose up` instead.")
    home = Path(os.environ.get("NEO4J_HOME") or "~/.vqa-neo4j").expanduser().resolve()
    try:
        command = prepare(home, int(os.environ.get("NEO4J_PORT") or 7687), password)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.cmd[0]} failed; see its output above.")
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
