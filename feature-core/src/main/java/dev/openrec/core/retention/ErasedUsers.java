package dev.openrec.core.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The users who have been erased, each with the time of the erasure. The list holds no id, only hashes that are keyed
 * with a random value of the data folder. The components' names are part of the stored format.
 *
 * @param users the sorted hashes of the users' ids
 * @param erasedAtMillis the time of each user's latest erasure
 * @param latestMillis the greatest of those times, or 0
 * @param mutations the sorted hashes of the erased mutations that their user and time do not identify, such as an event
 *     that was dated ahead, or a delete that has only an event id
 * @param idLengths the distinct lengths of the ids in UTF-8, which bound the search for an id in an invalid record
 */
public record ErasedUsers(
        byte[] key, long[] users, long[] erasedAtMillis, long latestMillis, long[] mutations, Set<Integer> idLengths)
        implements Serializable {
    public static final ErasedUsers NONE = keyedWith(new byte[0]);

    /** The time of erasure of a user who is not on the list. */
    public static final long NOT_ERASED = Long.MIN_VALUE;

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(Digests::sha256);

    /** Returns an empty list. */
    public static ErasedUsers keyedWith(byte[] key) {
        return new ErasedUsers(key, new long[0], new long[0], 0, new long[0], Set.of());
    }

    /** Returns the user whose profile or event this is, or null for an item and for a delete that names no user. */
    public static @Nullable String userOf(Mutation mutation) {
        if (mutation instanceof Mutation.OfEvent of) {
            return of.event().userId();
        }
        return mutation.type() == EntityType.USER ? mutation.identity() : null;
    }

    public int count() {
        return users.length;
    }

    /** Adds users. Each erasure gets a later time than the one before, even if the clock has been set back. */
    public ErasedUsers withUsers(Collection<String> ids, Instant now) {
        long millis = Math.max(now.toEpochMilli(), latestMillis + 1);
        Map<Long, Long> times = new TreeMap<>();
        for (int i = 0; i < users.length; i++) {
            times.put(users[i], erasedAtMillis[i]);
        }
        Set<Integer> lengths = new TreeSet<>(idLengths);
        for (String id : ids) {
            times.put(hashOf(id), millis);
            lengths.add(id.getBytes(UTF_8).length);
        }
        return new ErasedUsers(key, toArray(times.keySet()), toArray(times.values()), millis, mutations, lengths);
    }

    /** Adds single mutations, given by their {@link #hashOf(Mutation) hashes}. */
    public ErasedUsers withMutations(Collection<Long> hashes) {
        long[] all = LongStream.concat(LongStream.of(mutations), LongStream.of(toArray(hashes)))
                .sorted()
                .distinct()
                .toArray();
        return new ErasedUsers(key, users, erasedAtMillis, latestMillis, all, idLengths);
    }

    /** Returns {@link #NOT_ERASED} for a user who is not on the list. */
    public long erasedAtMillis(String userId) {
        return users.length == 0 ? NOT_ERASED : timeOf(hashOf(userId));
    }

    /** Looks up the id whose UTF-8 is this range of bytes. */
    long erasedAtMillis(byte[] text, int from, int length) {
        return timeOf(hashOf(text, from, length));
    }

    /** Whether the mutation is something that an erased user did up to the erasure. */
    public boolean covers(Mutation mutation) {
        if (users.length == 0) {
            return false;
        }
        String user = userOf(mutation);
        if (user != null) {
            long erasedAt = erasedAtMillis(user);
            if (erasedAt == NOT_ERASED) {
                return false;
            }
            if (earliestMillisOf(mutation) <= erasedAt) {
                return true;
            }
        }
        return mutation.type() != EntityType.ITEM && Arrays.binarySearch(mutations, hashOf(mutation)) >= 0;
    }

    /** All versions of an event that name the same user have one hash. Each version of a profile has its own. */
    public long hashOf(Mutation mutation) {
        String part = mutation.type() == EntityType.EVENT
                ? requireNonNullElse(userOf(mutation), "")
                : Long.toString(mutation.version().digest());
        return hashOf(mutation.identity() + '\0' + part);
    }

    /**
     * Returns the earliest time that the mutation shows, or 0 if it shows none. A profile's own times, such as that of
     * the registration, say little about when it was sent, so they count only if the message has no other.
     */
    private static long earliestMillisOf(Mutation mutation) {
        long made = mutation.version().madeAtMillis();
        long own = TimeUnit.SECONDS.toMillis(mutation.version().businessTime());
        if (made == 0 || own == 0) {
            return Math.max(made, own);
        }
        return mutation.type() == EntityType.EVENT ? Math.min(made, own) : made;
    }

    private long timeOf(long hash) {
        int index = Arrays.binarySearch(users, hash);
        return index < 0 ? NOT_ERASED : erasedAtMillis[index];
    }

    private long hashOf(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return hashOf(bytes, 0, bytes.length);
    }

    private long hashOf(byte[] text, int from, int length) {
        MessageDigest digest = SHA_256.get();
        digest.update(key);
        digest.update(text, from, length);
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    private static long[] toArray(Collection<Long> numbers) {
        return numbers.stream().mapToLong(Long::longValue).toArray();
    }
}
