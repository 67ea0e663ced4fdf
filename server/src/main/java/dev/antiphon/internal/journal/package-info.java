/// What was said in each call, kept in SQLite or PostgreSQL.
@NullMarked
package dev.antiphon.internal.journal;

import org.jspecify.annotations.NullMarked;
