package dev.openrec.ingest.search;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.log.HistoryCompaction;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.InvalidHistoryLineCounts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A health report on history: its partitions, missing days, junk lines and busiest entities.
 *
 * @param partitions sorted by path
 * @param gaps the days without events, between the first and the last day that has some
 * @param junk the invalid lines, by reason
 * @param hottest for each kind of entity, those named by the most distinct event lines
 */
public record HistoryInspection(
        List<Partition> partitions, List<Gap> gaps, Map<String, Junk> junk, Map<EntityKind, List<BusyEntity>> hottest) {
    private static final int HOTTEST = 5;

    /**
     * One folder of history files. {@code day} is null unless it is a daily partition. A repeat is counted in the
     * partition of its later copy.
     */
    public record Partition(
            EntityType type,
            String folder,
            @Nullable LocalDate day,
            long files,
            long smallFiles,
            long bytes,
            long lines,
            long junk,
            long repeats) {
        /** Whether compaction would merge some of the partition's files, once the day is over. */
        public boolean needsCompaction() {
            return day != null && smallFiles > 1;
        }
    }

    /** Both days are inclusive. */
    public record Gap(LocalDate from, LocalDate to) {}

    public record Junk(long lines, String example) {}

    public record BusyEntity(String id, long events) {}

    private static final class FileCounts {
        final HistoryFile file;
        InvalidHistoryLineCounts junk = new InvalidHistoryLineCounts();
        long lines;
        long repeats;

        FileCounts(HistoryFile file) {
            this.file = file;
        }
    }

    public static HistoryInspection of(HistoryListing history, ProgressListener progress) {
        return history.read(listed -> {
            try (TempFolder scratch = TempFolder.create();
                    ExternalSort byDigest = new ExternalSort(scratch.folder());
                    BusiestEntityCounter busiest = new BusiestEntityCounter(scratch.folder())) {
                List<FileCounts> counts =
                        listed.files().stream().map(FileCounts::new).toList();
                new ParallelHistoryScan(listed.slices(), progress)
                        .forEachSlice("Reading history", (index, reader, cursor) -> {
                            for (Message message = cursor.next(); message != null; message = cursor.next()) {
                                byDigest.add(sortEntry(message.mutation(), index));
                            }
                            counts.get(index).lines = cursor.lines();
                            counts.get(index).junk = cursor.junk();
                        });
                progress.advance("Counting repeats", 0, 0);
                countDistinct(byDigest.sorted(), counts, busiest);
                List<Partition> partitions = partitionsOf(listed.folder(), counts);
                return new HistoryInspection(partitions, gapsIn(partitions), junkIn(counts), busiest.top(HOTTEST));
            } catch (IOException | UncheckedIOException e) {
                throw OpenrecException.because("Cannot sort in the temporary folder", e);
            }
        });
    }

    /** Sorts the copies of a message together, in file order. The entry ends with the ids of the event's entities. */
    private static byte[] sortEntry(Mutation mutation, int file) {
        ByteWriter entry = new ByteWriter()
                .fixed(mutation.version().digest())
                .tag(EntityType.ALL.indexOf(mutation.type()))
                .fixed(file);
        for (EntityKind kind : EntityKind.BUILT_IN) {
            entry.text(
                    mutation instanceof Mutation.OfEvent of
                                    && !mutation.version().deleted()
                            ? kind.idIn(of.event())
                            : null);
        }
        return entry.toBytes();
    }

    private static void countDistinct(Iterator<byte[]> sorted, List<FileCounts> counts, BusiestEntityCounter busiest) {
        long lastDigest = 0;
        int lastType = -1;
        while (sorted.hasNext()) {
            ByteReader entry = new ByteReader(sorted.next());
            long digest = entry.fixed();
            int type = entry.tag();
            FileCounts count = counts.get((int) entry.fixed());
            if (digest == lastDigest && type == lastType) {
                count.repeats++;
                continue;
            }
            for (EntityKind kind : EntityKind.BUILT_IN) {
                String id = entry.textOrNull();
                if (id != null) {
                    busiest.add(new EntityRef(kind, id));
                }
            }
            lastDigest = digest;
            lastType = type;
        }
    }

    private static List<Partition> partitionsOf(FileLocation history, List<FileCounts> counts) {
        return counts.stream()
                .collect(Collectors.groupingBy(count -> count.file.folder(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(files -> {
                    HistoryFile first = files.get(0).file;
                    return new Partition(
                            first.entityType(),
                            first.folder(),
                            first.day().orElse(null),
                            files.size(),
                            files.stream()
                                    .filter(count -> HistoryCompaction.isSmall(history, count.file))
                                    .count(),
                            files.stream().mapToLong(count -> count.file.size()).sum(),
                            files.stream().mapToLong(count -> count.lines).sum(),
                            files.stream()
                                    .mapToLong(count -> count.junk.total())
                                    .sum(),
                            files.stream().mapToLong(count -> count.repeats).sum());
                })
                .toList();
    }

    private static List<Gap> gapsIn(List<Partition> partitions) {
        List<LocalDate> days = partitions.stream()
                .filter(partition -> partition.type() == EntityType.EVENT && partition.lines() > 0)
                .flatMap(partition -> Stream.ofNullable(partition.day()))
                .sorted()
                .toList();
        return IntStream.range(1, days.size())
                .mapToObj(i -> new Gap(days.get(i - 1).plusDays(1), days.get(i).minusDays(1)))
                .filter(gap -> !gap.from().isAfter(gap.to()))
                .toList();
    }

    private static Map<String, Junk> junkIn(List<FileCounts> files) {
        InvalidHistoryLineCounts all = new InvalidHistoryLineCounts();
        files.forEach(file -> all.addAll(file.junk));
        Map<String, Junk> junk = new TreeMap<>();
        all.byReason()
                .forEach((reason, lines) -> junk.put(
                        reason,
                        new Junk(lines, requireNonNull(all.firstByReason().get(reason)))));
        return junk;
    }
}
