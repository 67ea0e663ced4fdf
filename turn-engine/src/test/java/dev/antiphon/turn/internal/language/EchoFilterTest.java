package dev.antiphon.turn.internal.language;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EchoFilterTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          word for word     | The weather in Paris is sunny today.    | the weather in paris is sunny today
          its first words   | The weather in Paris is sunny today.    | The weather
          its middle        | The weather in Paris is sunny today.    | in Paris is sunny
          cut at both ends  | The weather in Paris is sunny today.    | ther in Paris is sunny to
          a word misheard   | Your parcel will arrive on Monday.      | Your pencil will arrive on Monday.
          a word dropped    | Your parcel will arrive on Monday.      | your parcel arrive on Monday
          a price in words  | That comes to $42.50 in all.            | that comes to forty two dollars and fifty cents in all
          a time in digits  | It leaves at seven thirty from gate two | It leaves at 7:30 from gate 2.
          a whole question  | Would you like Tuesday or Friday?       | Would you like Tuesday or Friday?
          both choices      | Would you like Tuesday or Friday?       | Tuesday or Friday
          a stop of its own | The bus will stop at the station.       | the bus will stop at the station
          Chinese           | 明天上海多云，最高气温25度。            | 明天上海多云最高气温二十五度
          Chinese, misheard | 您的订单已经发货，预计周五送达。        | 的定单已经发货预计周五
          """)
  void anEchoLeavesNothing(String story, String played, String heard) {
    assertThat(EchoFilter.remove(heard, played, false)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          The weather in Paris is sunny today. | the weather in Paris stop          | stop
          The weather in Paris is sunny today. | The weather in, stop, Paris is sunny | stop
          The weather in Paris is sunny today. | Be quiet! Paris is sunny today     | be quiet
          The bus will stop at the station.    | the bus will stop at the station stop | stop
          The weather in Paris is sunny today. | weather in Paris is stop what time is it | stop what time is it
          明天上海多云，最高气温25度。         | 明天上海多云别说了                 | 别说了
          Your parcel left our depot this morning and arrives on Monday. | your parcel left our depot this morning and arrives can I change the address | can i change the address
          """)
  void theUsersWordsOverAnEchoAreKept(String played, String heard, String left) {
    assertThat(EchoFilter.remove(heard, played, false)).isEqualTo(left);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Tuesday or Friday?                      | Friday
          Do you want the blue one or the red one? | The blue one.
          We have the blue one and the red one.   | the blue one
          Shall I book a table for two?           | Yes, book a table for two.
          Is nine in the morning all right?       | nine in the morning
          The flight leaves at nine from gate two. | What do you mean, the flight leaves at nine?
          The flight leaves at nine from gate two. | The flight leaves at nine?
          The meeting is at five on Monday.       | the meeting is at four on Monday
          The meeting is at five on Monday.       | No, the meeting is not at five
          I booked your flight to Boston.         | flight to Austin
          The bus will stop at the station.       | Stop!
          Please hold on while I check.           | hold on
          Would you like me to do that?           | do that
          Would May fifth or June second suit?    | May fifth
          The weather in Paris is sunny today.    | Set a timer for ten minutes.
          ""                                      | Hello there
          您要靠窗的座位还是靠过道的座位？        | 靠窗的座位
          已为您预订周五去上海的机票。            | 不是周五去上海的机票
          """)
  void anAnswerAQuotationOrACorrectionIsNoEcho(String played, String heard) {
    assertThat(EchoFilter.remove(heard, played, false)).isEqualTo(heard);
    assertThat(EchoFilter.remove(heard, played, true)).isEqualTo(heard);
  }

  @Test
  void onlyTheEndOfALongReplyIsCompared() {
    String played = "The parcel arrives on Monday. " + "Thank you for waiting. ".repeat(100_000);
    assertThat(EchoFilter.remove("thank you for waiting", played, false)).isEmpty();
    assertThat(EchoFilter.remove("The parcel arrives on Monday", played, false)).isNotEmpty();
    assertThat(EchoFilter.remove(played, played, false)).isSameAs(played);
  }
}
