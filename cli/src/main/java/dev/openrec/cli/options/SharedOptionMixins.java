package dev.openrec.cli.options;

import static dev.openrec.cli.settings.ArgumentParsers.require;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.feature.CustomEntity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The picocli mixins for single flags that several commands take. Where a flag means something more specific in one
 * command, {@code help.properties} holds that command's description.
 */
public final class SharedOptionMixins {
    private SharedOptionMixins() {}

    public static final class DryRun {
        @Option(names = "--dry-run", order = 798, description = "Print what would be written, and change nothing.")
        public boolean enabled;
    }

    public static final class Wait {
        @Option(
                names = "--wait",
                description = "Queue behind another batch job on this data folder, instead of failing.")
        boolean enabled;

        public WhenBusy whenBusy() {
            return enabled ? WhenBusy.WAIT : WhenBusy.FAIL;
        }
    }

    public static final class AcceptLoss {
        @Option(names = "--accept-loss", description = "Go on although history files are gone, shorter or changed.")
        public boolean enabled;
    }

    public static final class Adopt {
        @Option(names = "--adopt", description = "Take over a Redis that was written from another data folder.")
        public boolean enabled;

        public RedisTakeoverOptions takeover() {
            return enabled ? RedisTakeoverOptions.ADOPT : RedisTakeoverOptions.NONE;
        }
    }

    public static final class Redis {
        @Option(names = "--redis", paramLabel = "URL", description = "The Redis, as in redis://127.0.0.1:6379")
        public @Nullable String url;

        /** Overrides {@code redis.url} in the settings with this flag, and returns the Redis that they then name. */
        public Optional<RedisAddress> resolve(Settings settings) {
            return RedisSettings.address(settings.withFlag(Setting.REDIS_URL, url));
        }
    }

    public static final class Rate {
        @Option(names = "--rate", paramLabel = "N", description = "At most this many writes a second.")
        @Nullable
        Double perSecond;

        public double perSecondOr(double unlimited) {
            require(perSecond == null || perSecond > 0, "--rate must be above 0.");
            return requireNonNullElse(perSecond, unlimited);
        }
    }

    /** The arguments that name one entity. */
    public static final class EntityArguments {
        @Parameters(
                index = "0",
                paramLabel = "KIND",
                converter = EntityKindArgument.class,
                completionCandidates = EntityKindArgument.class,
                description = "user, item, session or a custom entity.")
        EntityKind kind = EntityKind.USER;

        @Parameters(
                index = "1",
                paramLabel = "ID",
                description = "The entity's id. Put -- before an id that begins with a dash.")
        String id = "";

        @Parameters(
                index = "2",
                arity = "0..1",
                paramLabel = "SECOND_ID",
                description = "The second value, for a custom entity of two fields.")
        @Nullable
        String secondId;

        public EntityRef toEntity() {
            require(
                    secondId == null || !kind.isBuiltIn(),
                    "The " + kind + " has one id. Put quotes around an id that has a space.");
            return new EntityRef(kind, secondId == null ? id : CustomEntity.idOf(List.of(id, secondId)));
        }
    }

    /** The completion candidates of a flag that takes the word "latest" in place of a value. */
    public static final class LatestCandidate implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return List.of("latest").iterator();
        }
    }
}
