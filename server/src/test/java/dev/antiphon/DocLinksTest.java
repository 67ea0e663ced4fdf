package dev.antiphon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Keeps the links between the README, the changelog and the docs whole.
class DocLinksTest {
  private static final Path ROOT = Prerequisites.root();
  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    var pages = new ArrayList<>(docs());
    pages.addAll(List.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")));
    var broken = new ArrayList<String>();
    for (Path page : pages) {
      for (String link : find(RELATIVE_LINK, page)) {
        if (!resolves(page, link)) {
          broken.add(ROOT.relativize(page) + " links to " + link);
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    assertThat(find(RELATIVE_LINK, ROOT.resolve("README.md")))
        .map(ROOT::resolve)
        .containsAll(docs());
  }

  private static List<Path> docs() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static boolean resolves(Path page, String link) throws IOException {
    String[] fileAndAnchor = link.split("#", 2);
    Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
    return Files.exists(target)
        && (fileAndAnchor.length == 1 || anchors(target).contains(fileAndAnchor[1]));
  }

  /// The anchors that GitHub makes of a page's headings.
  private static List<String> anchors(Path page) throws IOException {
    return find(HEADING, page).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", ""))
        .map(title -> title.replace(' ', '-'))
        .toList();
  }

  /// The first group of each match outside code blocks.
  private static List<String> find(Pattern pattern, Path page) throws IOException {
    String prose = CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    return pattern.matcher(prose).results().map(match -> match.group(1)).toList();
  }
}
