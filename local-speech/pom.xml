<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.antiphon</groupId>
    <artifactId>antiphon</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>antiphon-local-speech</artifactId>
  <description>No code: depending on it brings the libraries that local speech runs on.</description>

  <dependencies>
    <dependency>
      <groupId>dev.antiphon</groupId>
      <artifactId>antiphon-providers</artifactId>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
    </dependency>
    <dependency>
      <groupId>net.sf.sociaal</groupId>
      <artifactId>freetts</artifactId>
    </dependency>
  </dependencies>
</project>
