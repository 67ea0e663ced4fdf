package dev.antiphon.providers.internal.local.english;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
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
          3/4 or 1½ or 24/7          | three quarters or one and one half or twenty four / seven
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
          café, Straße, it’s ５      | cafe, Strasse, it's five
          """)
  void spells(String written, String spoken) {
    assertThat(Spelling.of(written)).isEqualTo(spoken);
  }
}
