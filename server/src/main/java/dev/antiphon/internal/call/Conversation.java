package dev.antiphon.internal.call;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A call's history, in order. Call thread only.
///
/// A spoken reply is read through its [SpokenReply], so the history is never ahead of playback. The
/// server's own tool calls are kept for prompts, and hidden from the client.
///
/// **When full.** The oldest entries are forgotten.
public final class Conversation {
  private static final int MAX_ENTRIES = 2_000;
  private static final int MAX_CHARS = 2_000_000;

  private final List<Entry> entries = new ArrayList<>();

  private static final class Entry {
    final boolean hidden;
    Item item;
    @Nullable SpokenReply speech;

    /// For a spoken reply, the length of what was generated.
    int chars;

    Entry(Item item, boolean hidden) {
      this.item = item;
      this.hidden = hidden;
      chars = length(item);
    }

    Item heard() {
      return speech == null ? item : speech.heard();
    }
  }

  public void append(Item item) {
    insert(entries.size(), new Entry(item, false));
  }

  public void append(SpokenReply speech) {
    var entry = new Entry(speech.heard(), false);
    entry.speech = speech;
    insert(entries.size(), entry);
  }

  /// Puts the item after another, or first if `afterId` is null.
  void insertAfter(@Nullable String afterId, Item item) {
    insert(indexOf(afterId) + 1, new Entry(item, false));
  }

  /// Adds a tool call or result of the server's, before the given item if that exists.
  public void addHidden(Item item, @Nullable String beforeId) {
    int index = indexOf(beforeId);
    insert(index < 0 ? entries.size() : index, new Entry(item, true));
  }

  private void insert(int index, Entry entry) {
    entries.add(index, entry);
    long chars = entries.stream().mapToLong(each -> each.chars).sum();
    while (entries.size() > MAX_ENTRIES || (chars > MAX_CHARS && entries.size() > 1)) {
      chars -= entries.remove(entries.getFirst().equals(entry) ? 1 : 0).chars;
    }
  }

  /// Replaces the item that has this one's id, unless it was deleted.
  public void update(Item item) {
    int index = indexOf(item.id());
    if (index >= 0) {
      entries.get(index).item = item;
      entries.get(index).chars = length(item);
    }
  }

  boolean delete(String id) {
    int index = indexOf(id);
    return index >= 0 && entries.remove(index) != null;
  }

  public @Nullable Item find(String id) {
    int index = indexOf(id);
    return index < 0 ? null : entries.get(index).heard();
  }

  @Nullable SpokenReply speech(String id) {
    int index = indexOf(id);
    return index < 0 ? null : entries.get(index).speech;
  }

  /// The id of the visible item before this one, or null if there is none.
  public @Nullable String previousId(String id) {
    for (int i = indexOf(id) - 1; i >= 0; i--) {
      if (!entries.get(i).hidden) {
        return entries.get(i).item.id();
      }
    }
    return null;
  }

  boolean hasFunctionCall(String callId) {
    return entries.stream()
        .anyMatch(
            entry ->
                !entry.hidden
                    && entry.item instanceof Item.FunctionCall call
                    && call.callId().equals(callId));
  }

  /// The last `count` entries as heard so far, hidden ones included.
  public List<Item> heard(int count) {
    return entries.stream().skip(Math.max(0, entries.size() - count)).map(Entry::heard).toList();
  }

  /// Every entry as it will stand when what is playing has ended, for a response that follows it.
  public List<Item> afterPlayback() {
    return entries.stream()
        .map(entry -> entry.speech == null ? entry.item : entry.speech.whenPlayed())
        .toList();
  }

  private int indexOf(@Nullable String id) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      if (entries.get(i).item.id().equals(id)) {
        return i;
      }
    }
    return -1;
  }

  private static int length(Item item) {
    return switch (item) {
      case Item.Message message -> message.text() == null ? 0 : message.text().length();
      case Item.FunctionCall call -> call.arguments().length();
      case Item.FunctionOutput output -> output.output().length();
    };
  }
}
