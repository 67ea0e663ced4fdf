package dev.antiphon.providers.internal.local.english;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextNormalizerTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          0 13 40 101                | zero thirteen forty one hundred one
          1,250,000.                 | one million two hundred fifty thousand.
          1,2,3                      | one, two, three
          3.14 or .5                 | three point one four or point five
          -4 to 10-12                | minus four to ten to twelve
          COVID-19                   | COVID- nineteen
          007 and 88123456           | zero zero seven and eight eight one two three four five six
          2.10.1                     | two point ten point one
          1st 22nd 12th 30th 103rd   | first twenty second twelfth thirtieth one hundred third
          3/4 or 1½ or 24/7          | three quarters or one and one half or twenty four seven
          in 1905, 2000, 2007, 2026  | in nineteen oh five, two thousand, two thousand seven, twenty twenty six
          the 1990s and 80s          | the nineteen nineties and eighties
          $42.50                     | forty two dollars and fifty cents
          $1, $0.05, $1999.00        | one dollar, five cents, one thousand nine hundred ninety nine dollars
          £3.01 or 5€                | three pounds and one penny or five euros
          $2.5 million or $40k       | two point five million dollars or forty thousand dollars
          15% of 1 kg at -3°C        | fifteen percent of one kilogram at minus three degrees Celsius
          60 km/h for 5 miles        | sixty kilometers per hour for five miles
          3:45 PM                    | three forty five pee em
          at 9:05 a.m. today         | at nine oh five ay em today
          by 5 p.m.                  | by five pee em.
          7:00, 7:00am, 14:00        | seven o'clock, seven ay em, fourteen hundred
          10:30:15                   | ten thirty and fifteen seconds
          I have 2 amps              | I have two amps
          March 3, 2025              | March third, twenty twenty five
          March 2025                 | March twenty twenty five
          Sept. 21st                 | September twenty first
          on 4 July                  | on the fourth of July
          2024-02-29                 | February twenty ninth, twenty twenty four
          12/1/2020 or 25/12/2020    | December first, twenty twenty or December twenty fifth, twenty twenty
          (415) 555-0132             | four one five, five five five, zero one three two
          +44 20 7946 0958           | plus four four, two zero, seven nine four six, zero nine five eight
          Dr. Lee of Elm Dr. is in   | doctor Lee of Elm drive is in
          Mr. and Mrs. Li, Main St.  | mister and missus Li, Main street.
          tea, e.g. green, etc.      | tea, for example green, et cetera.
          the U.S.A. team            | the U S ay team
          A seat at gate A12         | A seat at gate ay twelve
          No. 5 & #6                 | number five and number six
          help@example.com           | help at example dot com
          shop.example.de/help-me?a=b | shop dot example dot de slash help dash me question mark a equals b
          jo_ann@a.test or a.txt.    | jo underscore ann at a dot test or a dot txt.
          C:\\Users and .env         | C: backslash Users and dot env
          *67, #31# or #             | star six seven, hash three one hash or hash
          star 67 in C#              | star six seven in C sharp
          card ****, name ____       | card stars, name blank
          x < 5, y >= 2, >9          | x less than five, y greater than or equal to two, greater than nine
          1 ≠ 2, 1 != 2, 1 ≤ 2       | one not equal to two, one not equal to two, one less than or equal to two
          Settings > Privacy, <Tab>  | Settings, Privacy, Tab
          5-3=2 and 5 - 3 = 2        | five minus three equals two and five minus three equals two
          –5, -.5, $-5, type O-      | minus five, minus point five, minus five dollars, type O minus
          ~5 ± 1, √4, π              | about five plus or minus one, square root four, pi
          10³, 2^8, 5 m², 10⁻³       | ten cubed, two to the power of eight, five m squared, ten to the power of minus three
          5 µg, ₹20, 5$, ٣           | five micrograms, indian rupee twenty, five dollar, three
          $5/month, 15/20, and/or    | five dollars per month, fifteen slash twenty, and/or
          A → B, 2:1, 5'10"          | A to B, two to one, five feet ten inches
          4 ★ or ★★★                 | four stars or three stars
          4.5/5, order 12-34-5       | four point five slash five, order one two, three four, five
          $x^2$ for <your name>      | x to the power of two for your name
          café, Straße, it’s ５      | cafe, Strasse, it's five
          """)
  void spells(String written, String spoken) {
    assertThat(TextNormalizer.of(written)).isEqualTo(spoken);
  }
}
