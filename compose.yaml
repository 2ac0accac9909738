# NEO4J_PASSWORD=... docker compose up -d --wait
services:
  neo4j:
    image: neo4j:2026.08.1-community
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    # The image's own NEO4J_AUTH refuses a password with a slash, and logs it.
    command:
      - bash
      - -ec
      - |
        [ -d /data/databases/system ] || neo4j-admin dbms set-initial-password -- "$$VQA_PASSWORD"
        exec neo4j console
    environment:
      VQA_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_PASSWORD="$$VQA_PASSWORD" cypher-shell -u neo4j "RETURN 1"']
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 20s
    restart: unless-stopped

volumes:
  neo4j-data:
