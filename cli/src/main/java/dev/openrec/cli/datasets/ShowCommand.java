package dev.openrec.cli.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.GenerationOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.history.generation.Generation;
import dev.openrec.serving.redis.RedisSnapshotReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "show", description = "Print the features of one user, item or session.")
public final class ShowCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Parameters(index = "0", paramLabel = "user|item|session", description = "The kind of entity.")
    EntityKind kind = EntityKind.USER;

    @Parameters(index = "1", paramLabel = "ID", description = "Its id. Put -- before one that begins with a dash.")
    String id = "";

    @Option(names = "--redis", paramLabel = "URL", description = "Read what this Redis serves, not a generation.")
    @Nullable
    String redis;

    @Mixin
    GenerationOption generation;

    @Option(names = "--json", description = "Print the snapshot itself.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (redis != null && generation.name != null) {
            throw new UsageException("Give either --redis or --generation, not both.");
        }
        Settings settings = common.settings(openrec).withFlag(Setting.REDIS_URL, redis);
        Optional<RedisAddress> server = generation.name == null ? RedisSettings.address(settings) : Optional.empty();
        Entity entity = new Entity(kind, id);
        if (server.isPresent()) {
            openrec.console.note("Reading " + server.get());
            print(
                    entity,
                    new RedisSnapshotReader(server.get()).find(entity),
                    server.get().toString());
        } else {
            Generation chosen = generation.in(settings.data());
            openrec.console.note("Reading " + chosen.folder());
            print(entity, chosen.find(entity), "generation " + chosen.id());
        }
        return OpenrecCommand.DONE;
    }

    private void print(Entity entity, Optional<byte[]> found, String source) throws IOException {
        String what = "snapshot of " + kind + " " + Strings.quote(id) + " in " + source;
        byte[] snapshot = found.orElseThrow(() -> new OpenrecException("There is no " + what + "."));
        SnapshotView view;
        try {
            view = SnapshotView.parse(snapshot);
        } catch (IOException e) {
            throw OpenrecException.because("The " + what + " is damaged", e);
        }
        if (json) {
            openrec.console.printJson(new String(snapshot, UTF_8));
        } else {
            openrec.console.print(new SnapshotOutput(entity, view).lines());
        }
    }
}
