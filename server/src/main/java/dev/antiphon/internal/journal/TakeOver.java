package dev.antiphon.internal.journal;

/// The answer to a [Journal.Claim].
public sealed interface TakeOver {

  /// The call is the claimant's, who must end `log`.
  ///
  /// @param owner 1 for the connection that began the call, and higher for each later one
  /// @param dropped how many of the call's records were lost, at least
  record Taken(CallHeader header, int owner, long dropped, CallLog log) implements TakeOver {}

  enum Refused implements TakeOver {
    /// There is no such call, or it is another account's.
    UNKNOWN,

    /// It ended for good, or longer ago than the claim's window.
    OVER,

    /// The database did not answer in time. A later claim may succeed.
    UNREACHABLE
  }
}
