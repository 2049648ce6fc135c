<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" failures="2" skipped="0" tests="2" time="0.032" timestamp="2026-12-25T06:19:01.386942" hostname="host-changed"><testcase classname="test_stats" name="test_size" time="0.001"><failure message="assert 3 == 2&#10; +  where 3 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e627410&gt;&gt;()&#10; +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e627410&gt;&gt; = &lt;test_stats.Sample object at 0x7fbf4e627410&gt;.size&#10; +      where &lt;test_stats.Sample object at 0x7fbf4e627410&gt; = Sample(2, 4, 9)">def test_size() -&gt; None:
&gt;       assert Sample(2, 4, 9).size() == 2
E       assert 3 == 2
E        +  where 3 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e627410&gt;&gt;()
E        +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e627410&gt;&gt; = &lt;test_stats.Sample object at 0x7fbf4e627410&gt;.size
E        +      where &lt;test_stats.Sample object at 0x7fbf4e627410&gt; = Sample(2, 4, 9)

test_stats.py:13: AssertionError</failure></testcase><testcase classname="test_stats" name="test_known_failure" time="0.002"><failure message="assert 0 == 1&#10; +  where 0 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;&gt;()&#10; +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;&gt; = &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;.size&#10; +      where &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt; = Sample()">tmp_path = PosixPath('/tmp/pytest-of-reviewer/pytest-2/test_known_failure0')

    def test_known_failure(tmp_path: Path) -&gt; None:
        print("writing to", tmp_path)
&gt;       assert Sample().size() == 1
E       assert 0 == 1
E        +  where 0 = &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;&gt;()
E        +    where &lt;bound method Sample.size of &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;&gt; = &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt;.size
E        +      where &lt;test_stats.Sample object at 0x7fbf4e68f9d0&gt; = Sample()

test_stats.py:18: AssertionError</failure></testcase></testsuite></testsuites>