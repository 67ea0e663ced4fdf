<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.antiphon</groupId>
    <artifactId>antiphon</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>antiphon-turn-engine</artifactId>
  <description>Decides who holds the floor, with no thread, clock or socket in its core.</description>

  <properties>
    <!-- These tests compute, and so repay C2 in the libraries too. -->
    <test.flags>-XX:+UseSerialGC</test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jctools</groupId>
      <artifactId>jctools-core</artifactId>
    </dependency>
  </dependencies>
</project>
