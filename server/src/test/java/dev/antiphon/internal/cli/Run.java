package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.internal.assembly.Vendors;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.internal.vendor.Vendor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// One finished run of the command line, in this process.
record Run(int exitCode, String out, String err) {

  static Run of(Object... args) {
    return with(Map.of(), args);
  }

  static Run with(Map<String, String> environment, Object... args) {
    return withVendors(Vendors.all(), environment, args);
  }

  static Run withVendors(List<Vendor> vendors, Map<String, String> environment, Object... args) {
    var out = new StringWriter();
    var err = new StringWriter();
    var terminal =
        new Terminal(
            new SettingSources(Map.of(), environment, null),
            vendors,
            new PrintWriter(out),
            new PrintWriter(err));
    int code = Main.run(terminal, Stream.of(args).map(Object::toString).toArray(String[]::new));
    return new Run(code, out.toString(), err.toString());
  }

  /// One field of every line that `--json` printed.
  List<String> each(String field) throws IOException {
    var values = new ArrayList<String>();
    for (String line : out.lines().toList()) {
      values.add(new ObjectMapper().readTree(line).path(field).asText());
    }
    return values;
  }

  Run succeeded() {
    assertThat(exitCode).as(toString()).isZero();
    return this;
  }
}
