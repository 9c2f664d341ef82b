import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.NullOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.cli.CliDriver;
import org.apache.hadoop.hive.cli.CliSessionState;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs case files through Hive's command line driver and writes its answers into them. See tests/hive/README.md. */
public final class Recorder {
    private static final PrintStream PROGRESS = System.err;
    private static final String SCRATCH = System.getProperty("scratch");

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final ByteArrayOutputStream logged = new ByteArrayOutputStream();
    private final CliSessionState session;
    private final CliDriver driver;

    public static void main(String[] args) throws Exception {
        System.setErr(new PrintStream(new NullOutputStream()));
        try {
            for (int i = 1; i < args.length; i++) {
                Recorder recorder = new Recorder(new File(args[0]));
                recorder.record(Paths.get(args[i]));
                recorder.emptyWarehouse();
            }
        } catch (Exception failure) {
            failure.printStackTrace(PROGRESS);
            System.exit(1);
        }
        System.exit(0);
    }

    private Recorder(File data) throws IOException {
        // A copy, because statements may move or overwrite the files.
        File copy = Files.createTempDirectory("data").toFile();
        FileUtils.copyDirectory(data, copy);
        HiveConf conf = new HiveConf(SessionState.class);
        conf.set("fs.file.impl", QuickFileSystem.class.getName());
        session = new CliSessionState(conf);
        session.out = new PrintStream(printed, true, "UTF-8");
        session.err = new PrintStream(logged, true, "UTF-8");
        session.info = session.err;
        session.setIsSilent(true);
        session.getHiveVariables().put("data", copy.getPath());
        SessionState.start(session);
        driver = new CliDriver();
    }

    private void record(Path file) throws IOException {
        List<String> lines = new ArrayList<>();
        StringBuilder statement = new StringBuilder();
        int statements = 0;
        int errors = 0;
        for (String line : Files.readAllLines(file)) {
            boolean between = statement.length() == 0;
            if (between && (line.startsWith("|") || line.startsWith("!"))) {
                continue;
            }
            lines.add(line);
            if (between && (line.isEmpty() || line.startsWith("--") || line.startsWith("~"))) {
                continue;
            }
            statement.append(line).append('\n');
            if (line.endsWith(";")) {
                statements++;
                errors += answer(statement.toString(), lines) ? 0 : 1;
                statement.setLength(0);
            }
        }
        if (statement.length() > 0) {
            throw new IOException(file + ": the last statement does not end in a semicolon");
        }
        Files.write(file, lines);
        PROGRESS.printf("%s: %d statements, of which Hive refused %d%n", file, statements, errors);
    }

    /** Appends the statement's rows or its error, and tells whether it succeeded. */
    private boolean answer(String statement, List<String> lines) throws IOException {
        printed.reset();
        logged.reset();
        int status;
        try {
            status = driver.processLine(statement);
        } catch (RuntimeException | AssertionError | StackOverflowError crash) {
            session.err.println("FAILED: " + crash);
            status = 1;
        }
        if (status != 0) {
            lines.add("! " + reason(logged.toString("UTF-8")));
            return false;
        }
        String[] rows = printed.toString("UTF-8").split("\r\n|\r|\n", -1);
        for (int i = 0; i < rows.length - 1; i++) {
            lines.add("|" + rows[i]);
        }
        return true;
    }

    /** One line of the error, without the parts that change from run to run. */
    private static String reason(String log) {
        String reason = log.trim().split("\n")[0];
        for (String line : log.split("\n")) {
            if (line.startsWith("FAILED: ") || line.startsWith("Failed with exception ")) {
                reason = line.replaceFirst("^(FAILED:|Failed with exception) ", "");
                break;
            }
        }
        reason = reason.replaceAll("\\Q" + SCRATCH + "\\E(/data\\d+)?", "").replaceAll("@[0-9a-f]{5,}", "")
            .replaceAll("\\b(org|java)(\\.[a-z0-9]+)+\\.", "").trim();
        return reason.substring(0, Math.min(reason.length(), 160)).trim();
    }

    private void emptyWarehouse() throws Exception {
        Hive hive = Hive.get();
        for (String database : hive.getAllDatabases()) {
            if (!database.equals("default")) {
                hive.dropDatabase(database, true, true, true);
            }
        }
        for (String table : hive.getAllTables("default")) {
            hive.dropTable("default", table);
        }
        FileUtils.deleteDirectory(new File(SCRATCH, "warehouse"));
        session.close();
    }

    /** The local disk, without the chmod and ls processes that Hadoop starts for every file. */
    public static final class QuickFileSystem extends LocalFileSystem {
        public QuickFileSystem() {
            super(new RawLocalFileSystem() {
                @Override
                public void setPermission(org.apache.hadoop.fs.Path path, FsPermission mode) throws IOException {
                    String bits = mode.getUserAction().SYMBOL + mode.getGroupAction().SYMBOL + mode.getOtherAction().SYMBOL;
                    Files.setPosixFilePermissions(pathToFile(path).toPath(), PosixFilePermissions.fromString(bits));
                }

                @Override
                public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
                    FileStatus status = super.getFileStatus(path);
                    Path file = pathToFile(path).toPath();
                    String bits = PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
                    String owner = Files.getOwner(file).getName();
                    return new FileStatus(status.getLen(), status.isDirectory(), 1, status.getBlockSize(),
                        status.getModificationTime(), 0, FsPermission.valueOf("-" + bits), owner, owner, status.getPath());
                }
            });
        }

        /** As on HDFS, and as Hive's own local file system does: never replace a file. */
        @Override
        public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to) throws IOException {
            return !pathToFile(to).isFile() && super.rename(from, to);
        }
    }
}
