<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="2" time="0.032" timestamp="2026-12-25T06:18:56.842067" hostname="host-first"><testcase classname="test_stats" name="test_size" time="0.001" /><testcase classname="test_stats" name="test_known_failure" time="0.004"><failure message="assert 0 == 1&#10; +  where 0 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7f868e801a90&gt;&gt;()&#10; +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7f868e801a90&gt;&gt; = &lt;test_stats.Sample object at 0x7f868e801a90&gt;.size&#10; +      where &lt;test_stats.Sample object at 0x7f868e801a90&gt; = Sample()">tmp_path = PosixPath('/tmp/pytest-of-reviewer/pytest-0/test_known_failure0')

    def test_known_failure(tmp_path: Path) -&gt; None:
        print("writing to", tmp_path)
&gt;       assert Sample().size() == 1
E       assert 0 == 1
E        +  where 0 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7f868e801a90&gt;&gt;()
E        +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7f868e801a90&gt;&gt; = &lt;test_stats.Sample object at 0x7f868e801a90&gt;.size
E        +      where &lt;test_stats.Sample object at 0x7f868e801a90&gt; = Sample()

test_stats.py:18: AssertionError</failure></testcase></testsuite></testsuites>