package dev.antiphon.media.internal.text;

import static dev.antiphon.media.internal.text.Splits.assertSpoken;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpokenTextTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          Go to https://shop.example.org/help        => Go to shop.example.org/help
          Go to https://a.test/b?c=1. Then stop.     => Go to a.test/b?c=1.¦Then stop.
          Seen http://a.test/b? Good.                => Seen a.test/b?¦Good.
          It is here (www.a.test).                   => It is here (www.a.test).
          Read <https://a.test> or **ftp://b.test**  => Read a.test or b.test
          See [https://a.test/x](https://a.test/x).  => See a.test/x.
          Use https:// and not http://.              => Use https:// and not http://.
          见https://a.test，好吗?                     => 见a.test，好吗?
          Write to mailto:jo_ann@a.test now.         => Write to jo underscore ann@a.test now.
          Follow @_jo or set _id, then __a_b__.      => Follow @ underscore jo or set underscore id, then a underscore b.
          Dial *67 or *69. Then *wait*.              => Dial star 67 or star 69.¦Then wait.
          *67 hides it.                              => star 67 hides it.
          Dial ***67** or **\\*69** or `*70`.        => Dial star 67 or star 69 or star 70.
          Dial *#06# or *123*1#, then press *.       => Dial star #06# or star 123 star 1#, then press star.
          Press "*" or **#** to go on.               => Press "star" or # to go on.
          A 5* hotel, an A* and *.txt files.         => A 5 star hotel, an A star and star.txt files.
          2**3 is 8, and (1+1) * $4 too.             => 2 star star 3 is 8, and (1+1) × $4 too.
          Card ****1234, name ____.                  => Card ****1234, name ____.
          拨打*67，发给a_b@c.test。                    => 拨打*67，发给a_b@c.test。
          Run:¶```sh¶# rm -r *¶- a | b¶```¶Done.     => Run:¦# rm -r star¦- a | b¦Done.
          Your code is ```4821```.                   => Your code is 4821.
          Use `__init__` or `<b>`.                   => Use underscore underscore init underscore underscore or <b>.
          Open C:\\Users\\jo for \\$5.               => Open C:\\Users\\jo for $5.
          Limits:¶> 100 is high¶- >= 5¶- -3¶= 7      => Limits:¦> 100 is high¦>= 5¦-3¦= 7
          Is it big? > 5 is. # is a key. + 44 too.   => Is it big?¦> 5 is.¦# is a key.¦+ 44 too.
          If a<b and c>d, press <enter>.             => If a<b and c>d, press <enter>.
          So |x| is 3, a || b, or 10<sup>3</sup>.    => So |x| is 3, a || b, or 10^3.
          Call [Jo](her mobile) or [1](3.5 kg).      => Call Jo(her mobile) or 1(3.5 kg).
          - [x] Paid¶- [ ] Ship it                   => Done: Paid¦To do: Ship it
          Which key? **#**                           => Which key?¦#
          Mail _jo_@a.test or a.test/b_c?d=_e_       => Mail underscore jo underscore@a.test or a.test/b underscore c?d= underscore e underscore
          In Los Angeles dial *67 or jo_ann@a.de.    => In Los Angeles dial star 67 or jo underscore ann@a.de.
          Tom &amp; Jo have &lt;5.                   => Tom & Jo have <5.
          | Pets | ❌ |¶| Wifi | ✅ |¶Bar: ✔️¶✅ Done  => Pets, no,¦Wifi, yes,¦Bar: yes¦Done
          5 ➖ 3, Acme®, A ↔ B, 4 ⭐                   => 5 − 3, Acme®, A ↔ B, 4 ★
          """)
  void keepsWhatHasMeaning(String written, String spoken) {
    assertSpoken("", written, spoken);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          ¶## Title¶- **One** thing¶* _two_¶> three  => Title¦One thing¦two¦three
          > - a¶  + b¶> 1. c¶• d¶***¶_ _ _¶---¶e     => a¦b¦1. c¦d¦e
          It is *8*, *$5*, ***9***, **1**0, _2 b_.   => It is 8, $5, 9, 10, 2 b.
          *Hello there. Bye.* _Yes. No._ Fine.       => Hello there.¦Bye.¦Yes.¦No.¦Fine.
          **Note:** *"so it is"* and **a *b***.      => Note: "so it is" and a b.
          这是**重点**和*要点*内容。                    => 这是重点和要点内容。
          See [the docs](http://a.test/x_(y)) now.   => See the docs now.
          See [it](/a "A title") and ![a cat](c.png) => See it and a cat
          <a href="https://a.test">Go</a><br>on      => Go on
          <response>Say &quot;it&#39;s&quot;[^1].</response> => Say "it's".
          It`s **here**, \\(x\\) too.                => Its here, x too.
          2 * 3 is ~~5~~ 6, and 2*4 is ~8.           => 2 × 3 is 5 6, and 2×4 is ~8.
          | a | b |¶|---|:-:|¶|1|-2|                 => a, b,¦1, -2,
          Great 😀! Nice👍🏽job 🇬🇧 1️⃣.                   => Great!¦Nice job 1.
          """)
  void removesFormatting(String written, String spoken) {
    assertSpoken("", written, spoken);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Marque *67 para ocultarlo.",
        "Escriba a jo_ana@a.test y espere.",
        "Su correo es jo_ana@a.test.",
        "Composez le *67.",
        "Bitte geben Sie *31# ein.",
        "Digita *67 prima del numero."
      })
  void knowsOtherLanguagesInAsciiByTheirCommonWords(String text) {
    assertSpoken("", text, text);
  }

  @Test
  void judgesTheLanguageTheSameHoweverTheTextArrives() {
    assertSpoken("", "Hi!para *67", "Hi!¦para star 67");
  }

  @Test
  void leavesASignForTheVoiceToNameInAnotherLanguage() {
    assertSpoken(
        "es", "Marque *67 o escriba a jo_ana@a.test.", "Marque *67 o escriba a jo_ana@a.test.");
    assertSpoken("en", "At the café, dial *67.", "At the café, dial star 67.");
  }
}
