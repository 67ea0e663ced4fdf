<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.antiphon</groupId>
    <artifactId>antiphon</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>antiphon-providers</artifactId>
  <description>Speech and language providers, one package per vendor.</description>

  <dependencies>
    <dependency>
      <groupId>dev.antiphon</groupId>
      <artifactId>antiphon-turn-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.antiphon</groupId>
      <artifactId>antiphon-media-pipeline</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.sf.sociaal</groupId>
      <artifactId>freetts</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.antiphon</groupId>
      <artifactId>antiphon-media-pipeline</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Most of these tests wait for audio in real time. -->
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- Voice detection uses the Vector API. -->
              <compilerArgs combine.children="append">
                <arg>--add-modules=jdk.incubator.vector</arg>
                <arg>-Xlint:-incubating</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
